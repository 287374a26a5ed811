#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <thread>

#include "core/error.h"
#include "document/autosave.h"
#include "document/history.h"
#include "document/inputs.h"
#include "document/project_file.h"
#include "document/settings.h"
#include "passes/gaussian/gaussian.h"
#include "platform/atomic_file.h"
#include "scratch_folder.h"

namespace tensorscope {
namespace {

std::string text_of(const Path& path) {
    return read_file(path, 1 << 20);
}

Document blurring(double sigma) {
    Document document;
    document.images = {{"sample:fibres"}, {"sample:chirp"}};
    document.chain = {parse_pass("gaussian")};
    document.chain[0].params.set("sigma", sigma);
    return document;
}

TEST(History, ADragIsOneStep) {
    History history(blurring(1));
    for (const double sigma : {2, 3, 4}) history.document() = blurring(sigma);
    history.end_step();
    EXPECT_TRUE(history.dirty());
    history.undo();
    EXPECT_EQ(history.document(), blurring(1));
    EXPECT_FALSE(history.can_undo() || history.dirty());
    history.redo();
    EXPECT_EQ(history.document(), blurring(4));
}

TEST(History, LookingAtAnotherImageIsNoEdit) {
    History history(blurring(1));
    history.document().current = 1;
    history.end_step();
    EXPECT_FALSE(history.can_undo() || history.dirty());
}

TEST(History, FollowsAListOfStates) {
    EXPECT_TRUE(rc::check([](const std::vector<unsigned char>& moves) {
        History history(blurring(0));
        std::vector<double> states{0};
        std::size_t place = 0;
        double next = 0;
        for (const unsigned char move : moves) {
            if (move % 3 == 0) {
                states.resize(++place);
                states.push_back(++next);
                history.document() = blurring(next);
                history.end_step();
            } else if (move % 3 == 1) {
                history.undo();
                place -= place > 0 ? 1 : 0;
            } else {
                history.redo();
                place += place + 1 < states.size() ? 1 : 0;
            }
            RC_ASSERT(history.document().chain[0].params.as<GaussianSettings>().sigma == states[place]);
            RC_ASSERT(history.can_redo() == (place + 1 < states.size()));
        }
    }));
}

TEST(NaturalOrder, IsATotalOrderThatCounts) {
    const std::vector<std::string> sorted{
        "a", "a/z", "a.tif", "A01", "a1", "a2", "A10", "a99999999999999999999", "a100000000000000000000",
        "b"};
    for (std::size_t i = 0; i < sorted.size(); ++i) {
        for (std::size_t j = 0; j < sorted.size(); ++j) {
            EXPECT_EQ(natural_less(sorted[i], sorted[j]), i < j) << sorted[i] << " " << sorted[j];
        }
    }
}

using ProjectFile = InScratchFolder;

TEST_F(ProjectFile, ReadsBackExactly) {
    EXPECT_TRUE(rc::check([this](float angle, unsigned short sigma, bool enabled) {
        Document document = blurring(sigma / 77.0);
        document.images.push_back({folder / "raw" / "größe \"1\".tif"});
        document.images.back().set({{"raw", "on"}, {"z", "3"}, {"projection", "max"}});
        document.current = 2;
        document.chain.push_back(parse_pass("rotate:fill=nan"));
        document.chain[1].params.set("angle", std::fmod(angle, 360.0));
        document.chain[1].enabled = enabled;
        document.display.assign("map=ember,channel=1");
        save_project(document, folder / "projects/a.tensorscope");
        const OpenedProject opened = open_project(folder / "projects/a.tensorscope");
        RC_ASSERT(opened.document == document && opened.warnings.empty() && !opened.is_recipe);
        RC_ASSERT(opened.missing_images.size() == 1U);
    }));
    EXPECT_NE(text_of(folder / "projects/a.tensorscope").find("\"../raw/"), std::string::npos);
}

TEST_F(ProjectFile, ANewerOneOpensAndSurvivesSaving) {
    const std::string newer = R"({"format": "tensorscope-project", "version": 99, "images": 5, "chain":
        [{"pass": "sharpen"}, {"pass": "gaussian", "parameters": {"taps": 9, "sigma": 3}}]})";
    write_file(folder / "a.tensorscope", newer);
    const OpenedProject opened = open_project(folder / "a.tensorscope");
    EXPECT_EQ(opened.document.chain, blurring(3).chain);
    EXPECT_EQ(opened.warnings.size(), 4);
    save_project(opened.document, folder / "a.tensorscope");
    EXPECT_EQ(text_of(folder / "a.tensorscope.kept-1"), newer);
}

TEST_F(ProjectFile, IsNeverSavedOverAnImage) {
    write_file(folder / "a.tif", "pixels");
    EXPECT_THROW(save_project(with_only_image({}, {folder / "a.tif"}), folder / "a.tif"), Error);
    EXPECT_EQ(text_of(folder / "a.tif"), "pixels");
}

using UserSettings = InScratchFolder;

TEST_F(UserSettings, TwoInstancesKeepEachOthersChanges) {
    SettingsFile one(folder / "settings.json");
    SettingsFile two(folder / "settings.json");
    one.settings().add_preset({"Mine", blurring(5).chain});
    one.settings().add_recent(folder / "a.tif");
    one.save();
    two.settings().values["theme"] = "light";
    two.settings().add_recent(folder / "b.tif");
    two.save();
    const Settings both = SettingsFile(folder / "settings.json").settings();
    EXPECT_EQ(parse_preset("Mine", both.presets), blurring(5).chain);
    EXPECT_EQ(both.values.at("theme"), "light");
    EXPECT_EQ(both.recent_files, (std::vector<Path>{folder / "b.tif", folder / "a.tif"}));
}

TEST_F(UserSettings, ADamagedFileIsKept) {
    int number = 0;
    for (const char* damaged : {R"({"version": 1, "presets": [{"na)", "", "[]",
                                R"({"version": 2, "recent_files": [], "values": {}, "presets": []})"}) {
        write_file(folder / "settings.json", damaged);
        SettingsFile file(folder / "settings.json");
        EXPECT_EQ(file.warnings().size(), 1);
        file.save();
        EXPECT_EQ(text_of(folder / "settings.json"), damaged);
        file.settings().values["theme"] = "light";
        file.save();
        EXPECT_EQ(text_of(folder / fmt::format("settings.json.kept-{}", ++number)), damaged);
        EXPECT_EQ(SettingsFile(folder / "settings.json").settings(), file.settings());
    }
}

/// The test's folder is also the state folder's home.
class Unsaved : public InScratchFolder {
protected:
    void SetUp() override {
        static std::string variable;
        variable = "XDG_STATE_HOME=" + folder.string();
        putenv(variable.data());
    }
};

void wait_for_a_copy() {
    const auto is_copy = [](const auto& entry) { return entry.path().extension() == project_extension; };
    std::error_code ignored;
    while (std::ranges::none_of(std::filesystem::directory_iterator(state_folder() / "unsaved", ignored),
                                is_copy)) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

// On Windows the dying process would start afresh, in another folder. The window's tests kill it there.
#ifndef _WIN32
TEST_F(Unsaved, WorkSurvivesAKill) {
    const auto work_and_die = [&] {
        Autosave autosave;
        autosave.keep(blurring(7), {folder / "a.tensorscope", FileStamp{12, 1'800'000'000'123'456'789}});
        wait_for_a_copy();
        std::_Exit(9);
    };
    EXPECT_EXIT(work_and_die(), testing::ExitedWithCode(9), "");
    EXPECT_TRUE(Autosave().find_abandoned()) << "it is offered until the user answers";
    {
        Autosave next;
        const std::optional<UnsavedWork> work = next.find_abandoned();
        ASSERT_TRUE(work);
        EXPECT_EQ(work->document, blurring(7));
        EXPECT_EQ(work->project,
                  (ProjectOnDisk{folder / "a.tensorscope", FileStamp{12, 1'800'000'000'123'456'789}}));
        next.adopt_abandoned();
        EXPECT_FALSE(Autosave().find_abandoned());
        next.clear();
    }
    EXPECT_TRUE(std::filesystem::is_empty(state_folder() / "unsaved"));
}
#endif

TEST_F(Unsaved, ARunningInstanceHasAbandonedNothing) {
    {
        Autosave running;
        running.keep(blurring(1), {});
        wait_for_a_copy();
        EXPECT_FALSE(Autosave().find_abandoned());
        running.keep(blurring(2), {});
    }
    Autosave next;
    EXPECT_EQ(next.find_abandoned().value().document, blurring(2));
    next.discard_abandoned();
    EXPECT_FALSE(next.find_abandoned());
}

}  // namespace
}  // namespace tensorscope
