// An atomic read-modify-write, acquiring and releasing, that precompiled code is about to make.
#pragma once

#include "model/primitive.hpp"

namespace plait {

class HiddenUpdate : public Primitive {
 public:
  HiddenUpdate(Execution& execution, const void* word) : Primitive(execution, word, ObjectKind::atomic) {}

  void announce() const {
    reach(Op::update);
    acquired();
    releasing();
  }
};

}  // namespace plait
