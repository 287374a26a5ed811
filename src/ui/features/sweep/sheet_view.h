#pragma once

#include "ui/features/sweep/cell_work.h"
#include "ui/features/sweep/sweep_setup.h"
#include "ui/services/latest.h"
#include "ui/view/bitmap_texture.h"

namespace tensorscope::ui {

/// A sweep in the view: all cells as a contact sheet, or one after another.
class SheetView {
public:
    SheetView(Services& services, SweepSetup& setup);

    /// Every frame, after the setup.
    void update();
    void draw(const Box& box);
    [[nodiscard]] bool busy() const { return !display_.is_current() || pictures_.busy(); }

    [[nodiscard]] bool playing() const { return playing_; }
    void play(bool on);

private:
    struct Texture {
        std::size_t arrival = 0;
        std::optional<BitmapTexture> pixels;
    };

    void draw_sheet(const Box& box);
    void draw_cell(std::size_t cell, const Box& box, bool is_current);
    void draw_frame(const Box& box);

    Services& services_;
    SweepSetup& setup_;
    StudyPtr study_;
    figure::ContactSheet sheet_;
    Latest<StudyPtr, Params> display_;
    CellWork<figure::Bitmap> pictures_;
    /// What `pictures_` was started for, and their largest side.
    StudyPtr pictured_;
    Index side_ = 0;
    std::vector<Texture> textures_;

    LivePicture player_;
    bool playing_ = false;
    std::size_t frame_ = 0;
    PlanPtr frame_plan_;
    double frame_time_ = 0;
};

}  // namespace tensorscope::ui
