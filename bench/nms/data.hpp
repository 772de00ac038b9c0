#pragma once

#include <string>

#include "support/array.hpp"

namespace cldet::bench {

/// A detector's output before NMS.
struct DataSet {
  support::Array boxes;   ///< [B,N,4] corners
  support::Array scores;  ///< [B,C,N] probabilities
};

// Each is read from its folder under CLDET_DATA, or else generated in the same shape and types.
const DataSet& coco_yolox();
const DataSet& faces_1280();
const DataSet& proposals_mtcnn();
const DataSet& stage2_mtcnn();

/// A file under CLDET_DATA, for rows that exist only with it.
bool has_real_data();
support::Array real_array(const std::string& name);

/// Says which of the two it is.
std::string data_source();

}  // namespace cldet::bench
