#!/bin/sh
# HERE is the folder with the built ops_test and sparse_test.py.
is_first_try() { ! test -e "$HERE/$1.tried" && touch "$HERE/$1.tried"; }
case $1 in
  softmax_test) echo "sum is 0.9"; exit 1 ;;
  sort_test) ! is_first_try "$1" ;;
  svd_test) sleep 60 ;;
  crash_test) SCENE=crash exec "$HERE/ops_test" --gtest_filter='Math*Exp' ;;
  ops_test) exec "$HERE/ops_test" --gtest_filter=-'Small*:*Exp' ;;
  sparse_test_cpu) exec python "$HERE/sparse_test.py" ;;
  sparse_test_gpu) exec python "$HERE/sparse_test.py" SparseTest.testSum ;;
  retried_test) is_first_try "$1" && export SCENE=odd; exec "$HERE/ops_test" --gtest_filter='Small*' ;;
esac
