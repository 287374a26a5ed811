#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "display/slices.h"
#include "graph/volume.h"
#include "orientation/analysis/field.h"
#include "passes/tensor3/tensor3.h"

namespace tensorscope {

/// Whether `measure` takes the stacks that go through that chain as volumes.
bool measures_volumes(const Chain& chain);

/// What is to be measured in 3D. See Specimen.
struct VolumeSpecimen {
    /// One plane, which knows its volume. It is without its data bar.
    NodePtr input;
    Chain chain;
    /// Each runs through all the planes, unless it has a `z`.
    std::vector<Roi> rois;
    /// Each of these three has one for each plane, or none.
    std::vector<SourcePtr> masks;
    std::vector<SourcePtr> threshold_planes;
    std::vector<SourcePtr> label_planes;
    /// For messages.
    std::string labels_name;
    MeasureSettings settings;
    bool nothing_to_measure = false;
};

/// A specimen's directions, with its regions and masks brought into their coordinates.
struct VolumeField {
    /// measured_chain() and then `orientation3`, on one plane.
    Plan plan;
    /// The place of `tensor3` in that chain, which is also the stage that it reads.
    std::size_t tensor_pass = 0;
    MeasureSettings settings;
    std::vector<Roi> rois;
    /// These stay in the input's coordinates.
    std::vector<SourcePtr> label_planes;
    /// Ascending. Their regions follow `rois`.
    std::vector<std::int32_t> labels;
    /// 1 where the masks and the threshold keep a voxel. Null if they keep all.
    VolumePtr kept;
    /// The linearity stands for the coherence.
    Weighting weighting;
    /// In the file's own numbers, and nothing without a threshold.
    std::optional<double> threshold;
    /// The planes that it applies to, before their blur.
    std::vector<NodePtr> thresholded;
    bool nothing_to_measure = false;

    [[nodiscard]] const VolumePtr& maps() const { return plan.result()->volume; }
    [[nodiscard]] const VolumePtr& picture() const { return plan.stage(tensor_pass)->volume; }
    [[nodiscard]] Tensor3Settings tensor_settings() const {
        return plan.chain_in_pixels()[tensor_pass].params.as<Tensor3Settings>();
    }
    /// The sides of a voxel as the directions assume them, over its width.
    [[nodiscard]] glm::dvec3 assumed_voxel() const;
    [[nodiscard]] bool has_regions() const { return !rois.empty() || !label_planes.empty(); }
    /// The whole volume counts as one, with no name.
    [[nodiscard]] std::size_t region_count() const;
    [[nodiscard]] std::string region_name(std::size_t region) const;
};

/// A row for each plane: all of a volume of up to four million voxels, else as many from evenly spread
/// planes.
Image sample_of_planes(Evaluator& evaluator, const std::vector<NodePtr>& planes, Job& job);

/// With no regions, masks or thresholds. Throws Error if a pass fails.
VolumeField bare_volume_field(const NodePtr& input, const Chain& chain);

/// Makes the field and calls `use`, which has the rest of the job's progress. Throws Error if a pass fails,
/// or if the masks, the labels or the regions cannot be placed.
void with_volume_field(Evaluator& evaluator, const VolumeSpecimen& specimen, Job& job,
                       const std::function<void(const VolumeField&)>& use);

/// 1 where the masks and the least linearity and energy keep a voxel of that slice. Null if they keep all.
NodePtr kept_in_slice(const VolumeField& field, const SlicePlace& place);

/// One plane, for showing what is left out of it. `plane` gives the regions that lie on it.
Field plane_of_field(const VolumeField& field, Index z, const Specimen& plane);

}  // namespace tensorscope
