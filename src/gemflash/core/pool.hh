#pragma once

#include <memory>
#include <vector>

#include "gemflash/core/types.hh"

namespace gemflash
{

/**
 * Recycles objects, so that the steady state allocates nothing. An object
 * never moves, knows its own `id`, and comes back as it was left.
 */
template <class Object> class Pool
{
  public:
    Object &take()
    {
        if (spare.empty()) {
            objects.push_back(std::make_unique<Object>());
            objects.back()->id = uint32_t(objects.size() - 1);
            return *objects.back();
        }
        Object *object = spare.back();
        spare.pop_back();
        return *object;
    }

    void give(Object &object) { spare.push_back(&object); }
    Object &operator[](uint32_t id) const { return *objects[id]; }
    size_t inUse() const { return objects.size() - spare.size(); }

  private:
    std::vector<std::unique_ptr<Object>> objects;
    std::vector<Object *> spare;
};

} // namespace gemflash
