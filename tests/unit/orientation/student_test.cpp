#include "orientation/analysis/student.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace tensorscope {
namespace {

// With one and two degrees of freedom the quantiles have closed forms. With very many they are normal.
TEST(Student, CriticalValuesAreExactAtBothEnds) {
    EXPECT_NEAR(student_critical_value(1), std::tan(0.475 * std::numbers::pi), 1e-9);
    EXPECT_NEAR(student_critical_value(2), 0.95 * std::sqrt(2 / (1 - 0.95 * 0.95)), 1e-9);
    EXPECT_NEAR(student_critical_value(100'000), 1.959964, 1e-4);
}

}  // namespace
}  // namespace tensorscope
