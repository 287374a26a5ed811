#include "ui/features/compare/other_engine.h"

#include "pipeline/computed_node.h"
#include "ui/features/compare/derived_plan.h"

namespace tensorscope::ui {

struct OtherEngine::Line {
    std::mutex mutex;
    EngineThread* thread = nullptr;

    TaskPtr submit(Task::Work work) {
        const std::scoped_lock lock(mutex);
        if (thread == nullptr) throw Cancelled();
        return thread->submit("", Priority::refine, std::move(work));
    }

    /// The asking engine goes on serving more urgent work, at the checkpoints, while it waits.
    Image read(const NodePtr& node, const Region& region, Job& job) {
        const auto pixels = std::make_shared<Image>();
        const TaskPtr task = submit(
            [=](Evaluator& evaluator, Job& theirs) { *pixels = evaluator.read(node, region, theirs); });
        try {
            while (!task->done()) {
                job.checkpoint();
                std::this_thread::sleep_for(std::chrono::microseconds(500));
            }
        } catch (const Cancelled&) {
            task->cancel();
            throw;
        }
        if (task->cancelled()) throw Cancelled();
        if (!task->error().empty()) throw Error("on the other engine: {}", task->error());
        return std::move(*pixels);
    }
};

OtherEngine::OtherEngine(EngineThread& thread) : kind_(thread.kind()), line_(std::make_shared<Line>()) {
    line_->thread = &thread;
}

OtherEngine::~OtherEngine() {
    const std::scoped_lock lock(line_->mutex);
    line_->thread = nullptr;
}

PlanPtr OtherEngine::computing(const Shown& shown, const PlanPtr& known) const {
    const auto on_this_engine = [kind = kind_, line = line_](const std::vector<NodePtr>& inputs) {
        const NodePtr& node = inputs[0];
        return computed_node(node->info, fmt::format("{} on {}", node->key, to_string(kind)),
                             [node, kind, line](Evaluator& evaluator, const Region& region, Job& job) {
                                 return evaluator.engine().kind() == kind ? evaluator.read(node, region, job)
                                                                          : line->read(node, region, job);
                             });
    };
    return derived_plan({shown}, on_this_engine, known);
}

}  // namespace tensorscope::ui
