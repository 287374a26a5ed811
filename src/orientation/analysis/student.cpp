#include "orientation/analysis/student.h"

#include <cmath>

namespace tensorscope {
namespace {

/// The regularised incomplete beta function, by its hypergeometric series.
double incomplete_beta(double x, double a, double b) {
    if (x > (a + 1) / (a + b + 2)) return 1 - incomplete_beta(1 - x, b, a);
    double sum = 0;
    double term = 1;
    for (int n = 0; term > 1e-17 * sum; ++n) {
        sum += term;
        term *= x * (a + b + n) / (a + 1 + n);
    }
    const double log_beta = std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b);
    return std::exp(a * std::log(x) + b * std::log1p(-x) - log_beta) * sum / a;
}

}  // namespace

double student_two_tails(double t, double freedom) {
    return incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5);
}

double student_critical_value(double freedom) {
    // One degree of freedom, the fewest, gives 12.7.
    double low = 1.9;
    double high = 13;
    for (int step = 0; step < 45; ++step) {
        const double middle = (low + high) / 2;
        (student_two_tails(middle, freedom) > 0.05 ? low : high) = middle;
    }
    return low;
}

}  // namespace tensorscope
