#!/bin/bash
# Record the reports in this folder again. It needs Debian's libgtest-dev, and a Python with
# pytest, torch and NumPy 2; $NUMPY1 is a folder into which NumPy 1 was installed.
# Last recorded with pytest 9.2.0, torch 2.13.0, NumPy 2.4.6 and 1.26.4, and googletest 1.12.1.
cd "$(dirname "$0")" || exit
record() {
  python -B -m pytest -q -c /dev/null --rootdir . --noconftest -p no:cacheprovider --tb=short \
    "with_$1.py" --junitxml "$2.xml"
}
record torch torch
record python python
record numpy numpy2
PYTHONPATH=$NUMPY1 record numpy numpy1
g++ with_googletest.cc -lgtest -lgtest_main -pthread -o googletest
./googletest --gtest_output=xml:googletest.xml
rm googletest
sed -i -E 's|hostname="[^"]*"|hostname="runner"|; s|[^ >]*/(site-packages\|lib/python3[.0-9]*)/|/venv/|g' ./*.xml
