// Seeded heads against the reference.
#include <cmath>

#include "nms/margin.hpp"
#include "nms/random_problem.hpp"

namespace cldet::test {
namespace {

Recipe recipe_of(HeadRecipe head, Type box_type, Type score_type) {
  Recipe recipe{0, box_type, head.parts == 1 ? box_type : score_type};
  recipe.head = head;
  return recipe;
}

TEST_CASE("random heads in one tensor", "[nms]") {
  const BoxCoding coding = GENERATE(BoxCoding::center, BoxCoding::corner, BoxCoding::offsets);
  CAPTURE(coding);
  check_random(recipe_of({coding}, Type::f32, Type::f32), {1, 30, 100, 400}, 10);
}

TEST_CASE("random heads level by level", "[nms]") {
  const auto [head, box_type, score_type] = GENERATE(table<HeadRecipe, Type, Type>({
      {{BoxCoding::distances, 3, true, 2}, Type::i8, Type::i8},
      {{BoxCoding::anchors, 5, true, 1}, Type::u8, Type::u8},
      {{BoxCoding::offsets, 6, true, 4}, Type::f32, Type::f16},
      {{BoxCoding::distances, 3, true, 4, true}, Type::u16, Type::f32},
      {{BoxCoding::deltas, 6, false, 2}, Type::f32, Type::f32},
  }));
  CAPTURE(head.coding);
  check_random(recipe_of(head, box_type, score_type), {1, 30, 100, 400}, 10);
}

void check_any_head(int variant) {
  CAPTURE(variant);
  Random random(variant);
  const auto type = [&] {
    return pick(random, {Type::f16, Type::f32, Type::i8, Type::u8, Type::i16, Type::u16});
  };
  const HeadRecipe head{static_cast<BoxCoding>(variant < 15 ? variant % 5 : 5 + variant % 2),
                        1 + variant % 6, variant % 3 != 0, 1 + variant % 4};
  const Type box_type = type();
  Recipe recipe = recipe_of(head, box_type, type());
  recipe.rotated = variant == 0 || variant == 5;
  recipe.tiles = variant % 4 == 1 || variant == 12;
  recipe.owners = variant % 2 == 1;
  if (variant == 2) recipe.method = NmsMethod::fast;
  if (variant == 4) recipe.method = NmsMethod::soft_gaussian;
  check_random(recipe, decays(recipe.method) ? Ints{1, 30} : Ints{1, 30, 200}, 10);
}

TEST_CASE("random heads with any coding, types, parts and levels, part 1", "[nms][slow]") {
  check_any_head(GENERATE(range(0, 5)));
}

TEST_CASE("random heads with any coding, types, parts and levels, part 2", "[nms][slow]") {
  check_any_head(GENERATE(range(5, 10)));
}

TEST_CASE("random heads with any coding, types, parts and levels, part 3", "[nms][slow]") {
  check_any_head(GENERATE(range(10, 15)));
}

TEST_CASE("random heads of deltas and shifts", "[nms][slow]") {
  check_any_head(GENERATE(range(15, 19)));
}

TEST_CASE("the limit of each level holds where the candidates overflow their list", "[nms]") {
  Random random(1);
  Problem problem{{}, head_options(HeadLayout::retinanet), 1e-4};
  problem.options.method = NmsMethod::none;
  HostHead& head = problem.inputs.head.emplace(HostHead{model_of(HeadLayout::retinanet)});
  head.model.input_size = {128, 128};
  head.model.max_candidates_per_level = 200;
  // Every one of an image's 61,380 pairs is a candidate, and a tenth of them share the best score.
  Array logits = random.array(Type::f32, {2, 3069, 20}, 0, 10);
  for (std::int64_t i = 0; i < logits.size(); ++i) logits.set(i, std::floor(logits.get(i)) - 9);
  head.tensors = {{problem.hold(random.array(Type::f32, {2, 3069, 4})), HeadPart::boxes},
                  {problem.hold(logits), HeadPart::scores}};
  constexpr int both_images = 2 * (4 * 200 + 180);  // The last level has only 180 pairs.
  CHECK(checked_result(problem, false).detections.size() == both_images);
  // There the sweep applies it.
  CHECK(run_checked(problem, gpu_shaped + ",algorithm=1,specialize=1").batch_count->get(0) ==
        both_images);
  problem.inputs.tiles = problem.hold({Type::f32, {2, 4}, {0, 0, 1, 1, 100, 0, 1, 1}});
  CHECK(checked_result(problem, false).detections.size() == both_images);
}

TEST_CASE("a plan runs heads of other strides, scales, batches and input sizes", "[nms]") {
  const int seed = GENERATE(range(0, 8));
  Random random(seed);
  const HeadForm largest =
      random_form(random, {{BoxCoding::distances, 3, true, 2}, Type::i8, Type::i8, 3}, 60, false);
  const auto draw = [&](const HeadForm& form, std::int64_t images) {
    return draw_with_margin([&] {
      Problem problem{{}, {}, 5e-4};
      problem.options.score_threshold = .26;
      problem.options.max_total = 30;
      problem.options.best_class_only = seed % 2 == 0;
      problem.inputs.head = random_head(random, form, images, problem);
      return problem;
    });
  };
  const Device& on = device(is_exhaustive() && seed < 2 ? "specialize=1" : general_tuning);
  NmsPlan plan = plan_for(draw(largest, 3), on);
  std::size_t found = 0;
  for (int run = 0; run < 6; ++run) {
    HeadForm form = largest;
    for (std::int32_t& side : form.model.input_size)
      side -= run % 2 * static_cast<std::int32_t>(random.below(side));
    const Problem problem = draw(form, 3 - run % 3);
    INFO("seed " << seed << ", run " << run << ": " << describe(problem));
    const reference::NmsResult expected = problem.expected();
    run_checked(on, plan, problem, expected);
    found += expected.detections.size();
  }
  CHECK(found > 0);
}

TEST_CASE("quick: a head in levels and merged tiles, in kernels shaped for a GPU", "[nms][quick]") {
  Recipe recipe = recipe_of({BoxCoding::distances, 2, true, 4}, Type::i8, Type::f16);
  SECTION("levels") {
    recipe.boxes = 20;
  }
  SECTION("tiles") {
    recipe = {20};
    recipe.tiles = recipe.class_ids = recipe.owners = true;
    recipe.overlap = OverlapMeasure::ios;
  }
  double found = 0;
  for (int seed = 0; seed < 6; ++seed) {
    const Problem problem = random_problem(seed, recipe);
    INFO("seed " << seed << ": " << describe(problem));
    found += run_checked(problem, gpu_shaped + ",algorithm=1").batch_count->get(0);
  }
  CHECK(found > 0);
}

}  // namespace
}  // namespace cldet::test
