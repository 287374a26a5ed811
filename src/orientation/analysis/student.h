#pragma once

// Student's t distribution. The degrees of freedom are at least 1, and need not be whole.
namespace tensorscope {

/// The chance of a t at least that far from 0.
double student_two_tails(double t, double freedom);
/// The t that leaves 5% in the two tails.
double student_critical_value(double freedom);

}  // namespace tensorscope
