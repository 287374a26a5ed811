#pragma once

#include "draw/plot.h"

namespace tensorscope {

/// Draws what shows of one series, with no more detail than the painter's units can hold.
void paint_series(Painter& painter, const PlotFrame& frame, const Series& series, Ink ink,
                  const PlotStyle& style);

}  // namespace tensorscope
