#include "model/primitive.hpp"

namespace plait {

void Primitive::misuse(const char* message) const {
  if (Recorder* recorder = execution_.recorder()) {
    recorder->trace().failing_object = recorder->index_of(execution_, object_.address, object_.kind);
  }
  execution_.fail(FailureKind::misuse, message);
}

}  // namespace plait
