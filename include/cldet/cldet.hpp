#pragma once

#include "cldet/device.hpp"
#include "cldet/enqueue.hpp"
#include "cldet/error.hpp"
#include "cldet/head.hpp"
#include "cldet/nms.hpp"
#include "cldet/tensor.hpp"
