#pragma once

#include "kernels/operation.h"

namespace tensorscope {

/// Half as wide and high, rounded up, with pixels twice as large.
ImageInfo halved(ImageInfo image);

/// One step of the display pyramid: the mean of each 2x2 square, leaving NaN out.
Operations halving(const ImageInfo& input);

}  // namespace tensorscope
