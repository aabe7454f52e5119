// The operations of neural networks. docs/nn.md is the guide.
#pragma once

#include "numcore/nn/activation.hpp"
#include "numcore/nn/attention.hpp"
#include "numcore/nn/convolution.hpp"
#include "numcore/nn/labels.hpp"
#include "numcore/nn/linear.hpp"
#include "numcore/nn/normalization.hpp"
#include "numcore/nn/pooling.hpp"
