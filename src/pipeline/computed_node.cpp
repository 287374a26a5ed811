#include "pipeline/computed_node.h"

#include "core/text.h"

namespace tensorscope {
namespace {

class ComputedSource final : public ImageSource {
public:
    ComputedSource(ImageInfo info, ComputeRegion compute)
        : ImageSource(std::move(info)), compute_(std::move(compute)) {}

    [[nodiscard]] SourcePtr part(Evaluator& evaluator, const Region& region, Job& job) const {
        return make_memory_source(info(), compute_(evaluator, region, job));
    }

    /// A reader that brings no evaluator gets the CPU engine's pixels.
    void read_stored(const Region& region, std::span<std::byte> out) const override {
        const std::unique_ptr<Engine> engine = make_cpu_engine();
        Evaluator evaluator(*engine);
        Job job;
        part(evaluator, region, job)->read_stored(region, out);
    }

private:
    ComputeRegion compute_;
};

}  // namespace

NodePtr computed_node(ImageInfo info, std::string_view identity, ComputeRegion compute) {
    Node node = *source_node(std::make_shared<ComputedSource>(std::move(info), std::move(compute)));
    node.key = hash_text(identity, hash_text("computed"));
    return std::make_shared<const Node>(std::move(node));
}

Tile load_tile(Evaluator& evaluator, const ImageSource& source, const Region& region, Job& job) {
    const auto* computed = dynamic_cast<const ComputedSource*>(&source);
    if (computed == nullptr) return evaluator.engine().load(source, region);
    return evaluator.engine().load(*computed->part(evaluator, region, job), region);
}

}  // namespace tensorscope
