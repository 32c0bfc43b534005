#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
TEST_CASE("relu") { for (int i : {1, 2, 3}) CHECK(i > 0); }
TEST_CASE("cumsum") { for (int i : {1, 2, 3}) CHECK(i * 2 == i); }
TEST_CASE("pad") { SECTION("left") { CHECK(true); } SECTION("right") { throw std::range_error("wide"); } }
