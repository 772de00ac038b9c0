#include "cli/plot.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iomanip>
#include <limits>
#include <sstream>

namespace cldet::cli {
namespace {

constexpr double panel_side = 640;
constexpr double margin = 24;
constexpr double title_height = 44;
constexpr double legend_height = 40;

struct Style {
  Role role;
  const char* name;
  const char* paint;
};

constexpr std::array<Style, 4> styles = {{
    {Role::candidate, "candidate", R"(fill="none" stroke="#888" stroke-opacity="0.35")"},
    {Role::kept, "kept", R"(fill="none" stroke="#0072b2" stroke-width="1.5")"},
    {Role::lost, "lost",
     R"(fill="#000" fill-opacity="0.06" stroke="#000" stroke-width="2.5" stroke-dasharray="6 4")"},
    {Role::gained, "gained",
     R"(fill="#e66100" fill-opacity="0.08" stroke="#e66100" stroke-width="2.5")"},
}};

struct Point {
  double x, y;
};

std::array<Point, 4> outline(const PlotBox& box) {
  const double x1 = box.corners[0];
  const double y1 = box.corners[1];
  const double x2 = box.corners[2];
  const double y2 = box.corners[3];
  const Point centre = {(x1 + x2) / 2, (y1 + y2) / 2};
  const double cosine = std::cos(box.angle);
  const double sine = std::sin(box.angle);
  std::array<Point, 4> points = {{{x1, y1}, {x2, y1}, {x2, y2}, {x1, y2}}};
  for (Point& point : points) {
    const Point arm = {point.x - centre.x, point.y - centre.y};
    point = {centre.x + arm.x * cosine - arm.y * sine, centre.y + arm.x * sine + arm.y * cosine};
  }
  return points;
}

bool is_finite(const PlotBox& box) {
  const Point corner = outline(box).front();
  return std::isfinite(corner.x) && std::isfinite(corner.y);
}

/// The part of the plane that every panel shows, and its size on the page.
struct Frame {
  Point low, high;
  double scale;

  [[nodiscard]] double width() const { return (high.x - low.x) * scale; }
  [[nodiscard]] double height() const { return (high.y - low.y) * scale; }
};

Frame frame_around(const std::vector<Panel>& panels) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Point low = {infinity, infinity};
  Point high = {-infinity, -infinity};
  for (const Panel& panel : panels) {
    for (const PlotBox& box : panel.boxes) {
      if (!is_finite(box)) continue;
      for (const Point& point : outline(box)) {
        low = {std::min(low.x, point.x), std::min(low.y, point.y)};
        high = {std::max(high.x, point.x), std::max(high.y, point.y)};
      }
    }
  }
  const double side = std::max(high.x - low.x, high.y - low.y);
  return side > 0 ? Frame{low, high, panel_side / side} : Frame{{0, 0}, {1, 1}, panel_side};
}

void draw_box(std::ostream& svg, const PlotBox& box, const Frame& frame) {
  svg << R"(<polygon points=")" << std::fixed << std::setprecision(1);
  for (const Point& point : outline(box)) {
    svg << (point.x - frame.low.x) * frame.scale << ',' << (point.y - frame.low.y) * frame.scale
        << ' ';
  }
  svg << std::defaultfloat << std::setprecision(4) << R"("><title>box )" << box.index << ", class "
      << box.class_id << ", score " << box.score << "</title></polygon>\n";
}

void draw_panel(std::ostream& svg, const Panel& panel, const Frame& frame, Point origin) {
  svg << R"svg(<g transform="translate()svg" << origin.x << ',' << origin.y << ")\">\n"
      << R"(<text y="-24" font-size="15" font-weight="bold">)" << panel.title << "</text>\n"
      << R"(<text y="-7" font-size="11" fill="#555">x from )" << frame.low.x << " to "
      << frame.high.x << ", y (downward) from " << frame.low.y << " to " << frame.high.y
      << "</text>\n"
      << R"(<rect fill="none" stroke="#ddd" width=")" << frame.width() << R"(" height=")"
      << frame.height() << "\"/>\n";
  for (const Style& style : styles) {
    svg << R"(<g class=")" << style.name << "\" " << style.paint << ">\n";
    for (const PlotBox& box : panel.boxes) {
      if (box.role == style.role && is_finite(box)) draw_box(svg, box, frame);
    }
    svg << "</g>\n";
  }
  svg << "</g>\n";
}

void draw_legend(std::ostream& svg, std::size_t entries) {
  for (std::size_t i = 0; i < entries; ++i) {
    const double x = margin + 110 * static_cast<double>(i);
    svg << R"(<rect y="16" width="22" height="14" x=")" << x << "\" " << styles[i].paint << "/>"
        << R"(<text y="28" font-size="13" x=")" << x + 30 << "\">" << styles[i].name << "</text>\n";
  }
}

}  // namespace

void PlotRequest::declare(Flags& flags) {
  const auto take_path = [this](const std::string& text) {
    if (std::filesystem::path(text).extension() != ".svg") {
      throw Error("expected a name that ends in .svg, got '" + text + "'");
    }
    path = text;
  };
  const Flag plot = flags.add("--plot", "FILE.svg", take_path, "Draw the boxes of one image");
  flags.add("--plot-image", image, "Which image (default: 0)").needs(plot);
}

void PlotRequest::check_image(std::int64_t images) const {
  if (wanted() && (image < 0 || image >= images)) {
    throw Error("--plot-image: expected an image from 0 and below " + std::to_string(images) +
                ", got " + std::to_string(image));
  }
}

std::string draw_svg(const std::vector<Panel>& panels) {
  const Frame frame = frame_around(panels);
  const Point cell = {panel_side + margin, title_height + frame.height() + margin};
  const bool compares = panels.size() > 1;
  const std::size_t rows = (panels.size() + 1) / 2;
  const double width = margin + cell.x * (compares ? 2 : 1);
  const double height = std::ceil(legend_height + cell.y * static_cast<double>(rows));

  std::ostringstream svg;
  svg << std::setprecision(4) << R"(<svg xmlns="http://www.w3.org/2000/svg" width=")" << width
      << R"(" height=")" << height << R"(" viewBox="0 0 )" << width << ' ' << height
      << R"(" font-family="sans-serif">)" << '\n'
      << R"(<rect width="100%" height="100%" fill="#fff"/>)" << '\n';
  draw_legend(svg, compares ? styles.size() : 2);
  for (std::size_t i = 0; i < panels.size(); ++i) {
    const std::size_t row = i / 2;
    draw_panel(svg, panels[i], frame,
               {margin + cell.x * static_cast<double>(i % 2),
                legend_height + title_height + cell.y * static_cast<double>(row)});
  }
  svg << "</svg>\n";
  return svg.str();
}

}  // namespace cldet::cli
