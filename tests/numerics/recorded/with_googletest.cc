// Comparisons that fail on purpose. record.sh runs them.
#include <cmath>
#include <gtest/gtest.h>

TEST(Compare, near) { EXPECT_NEAR(2.004, 2.0, 1e-3); }
TEST(Compare, named) { double got = -2, wanted = 2, margin = 1e-3; EXPECT_NEAR(got, wanted, margin); }
TEST(Compare, nan) { EXPECT_NEAR(std::nan(""), 2.0, 1e-3); }
TEST(Compare, several) { EXPECT_NEAR(2.004, 2.0, 1e-3); EXPECT_NEAR(7.0, 2.0, 1e-3); EXPECT_NEAR(2.002, 2.0, 1e-3); }
TEST(Compare, float_near) { float got = 1.000002f; EXPECT_FLOAT_EQ(got, 1.0f); }
TEST(Compare, float_wrong) { float got = 3, wanted = 1.5; EXPECT_FLOAT_EQ(got, wanted); }
TEST(Compare, float_nan) { float got = NAN; EXPECT_FLOAT_EQ(got, 1.0f); }
TEST(Compare, double_imprecise) { double got = 1.000000001; EXPECT_DOUBLE_EQ(got, 1.0); }
TEST(Compare, integers) { int got = 3; EXPECT_EQ(got, 4); }
TEST(Compare, strings) { std::string got = "a"; EXPECT_EQ(got, "b"); }
