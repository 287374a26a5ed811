#pragma once

#include "figure/canvas.h"
#include "project/document.h"

namespace tensorscope::project {

/// Throws UsageError unless the name ends in .png or .svg.
void check_canvas_name(const io::Path& output);

/// An opaque canvas as SVG, or as PNG at `scale` pixels to a unit, so that the file opens again as `recipe`.
void write_canvas(const figure::Canvas& canvas, double scale, const Document& recipe, const io::Path& output);

}  // namespace tensorscope::project
