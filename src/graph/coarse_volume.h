#pragma once

#include "graph/volume.h"

namespace tensorscope {

/// For previews: every 2^level-th plane of a volume, each shrunk as much, leaving NaN out.
VolumePtr coarse_volume(const VolumePtr& volume, int level);

}  // namespace tensorscope
