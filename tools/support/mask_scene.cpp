#include "support/mask_scene.hpp"

#include "support/random.hpp"

namespace cldet::support {
namespace {

Array eighths(Random& random, const Dims& shape) {
  Array array(Type::f32, shape);
  for (std::int64_t i = 0, count = array.size(); i < count; ++i) {
    array.set(i, static_cast<double>(random.below(33) - 16) / 8);
  }
  return array;
}

}  // namespace

MaskScene::MaskScene(const Dims& prototype_shape, std::int64_t box_count, std::int64_t slots) {
  Random random(1);
  const std::int64_t images = prototype_shape[0];
  prototypes = eighths(random, prototype_shape);
  coefficients = eighths(random, {images, box_count, prototype_shape[1]});
  indices = random.array(Type::i32, {images, slots}, 0, static_cast<double>(box_count - 1));
  boxes = Array(Type::f32, {images, slots, 4});
  for (std::int64_t i = 0, count = boxes.size(); i < count; ++i) {
    const auto side = static_cast<double>(4 * prototype_shape[i % 2 == 0 ? 3 : 2]);
    boxes.set(i, side * (i % 4 < 2 ? random.uniform(-0.1, 0.5) : random.uniform(0.5, 1.1)));
  }
}

MaskInputs upload(Queue& queue, const HostMaskInputs& host) {
  MaskInputs inputs{queue.upload(host.prototypes), queue.upload(host.coefficients),
                    queue.upload(host.indices), queue.upload(host.boxes)};
  if (host.count) inputs.count = queue.upload(*host.count);
  if (host.letterbox) inputs.letterbox = queue.upload(*host.letterbox);
  return inputs;
}

}  // namespace cldet::support
