// SCENE in the environment chooses what goes wrong, besides the two usual failures.
#include <gtest/gtest.h>
#include <cstdlib>
#include <stdexcept>
#include <string>
static bool In(std::string scene) { return getenv("SCENE") && scene == getenv("SCENE"); }

struct Device : testing::Environment {
  void SetUp() override { if (In("no-device")) FAIL() << "no device"; }
  void TearDown() override { if (In("leak")) FAIL() << "512 bytes leaked"; }
};
auto* device = testing::AddGlobalTestEnvironment(new Device);

TEST(MathOpTest, Sqrt) { printf("no newline"); }
TEST(MathOpTest, Pow) { puts("chatter"); EXPECT_NEAR(8.5, 8.0, 1e-3); EXPECT_EQ(1, 2); }
TEST(MathOpTest, Exp) { if (In("crash")) abort(); GTEST_SKIP() << "no kernel"; }
TEST(MathOpTest, DISABLED_Log) {}

struct ConvTest : testing::Test {
  static void SetUpTestSuite() { if (In("no-weights")) FAIL() << "no weights"; }
};
TEST_F(ConvTest, Pads) {}

template <class T> struct AddTest : testing::Test {};
using Types = testing::Types<float, int>;
TYPED_TEST_SUITE(AddTest, Types);
TYPED_TEST(AddTest, Halves) { if (TypeParam(1) / 2 == 0) throw std::range_error("truncated"); }

struct PoolTest : testing::TestWithParam<int> {};
TEST_P(PoolTest, Strides) { if (In("odd")) EXPECT_EQ(GetParam() % 2, 0); }
INSTANTIATE_TEST_SUITE_P(Small, PoolTest, testing::Values(1, 2));
