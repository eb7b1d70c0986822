#include "traffic/marks/lens.hpp"

namespace plait::marks {

bool Lens::redacts(std::string_view uri) const {
  return hooks().has(api::Purpose::redact) || rules_.redacts(uri);
}

void Lens::redact(std::string_view uri, std::string_view root, Json& value,
                  std::vector<std::string>& secrets) const {
  rules_.redact(uri, root, value, secrets);
  hooks().visit(api::Purpose::redact, uri, root, value, secrets);
}

Json Lens::through_rules(std::string_view uri, std::string_view root, Json value) const {
  std::vector<std::string> secrets;
  rules_.redact(uri, root, value, secrets);
  rules_.mask(uri, root, value);
  return value;
}

Json Lens::through_hooks(std::string_view uri, std::string_view root, Json value) {
  std::vector<std::string> secrets;
  hooks().visit(api::Purpose::redact, uri, root, value, secrets);
  hooks().visit(api::Purpose::normalise, uri, root, value, secrets);
  return value;
}

}  // namespace plait::marks
