#pragma once

#include <memory>
#include <vector>

#include "gemflash/core/archive.hh"
#include "gemflash/core/types.hh"

namespace gemflash
{

/**
 * Recycles objects, so that a running model allocates nothing. An object never
 * moves, and has an `id` member that the pool sets. take() does not reset it,
 * so it keeps its old values and its vectors' capacity.
 */
template <class Object> class Pool
{
  public:
    Object &take() { return spares > 0 ? *spare[--spares] : grow(); }

    void give(Object &object) { spare[spares++] = &object; }

    Object &operator[](uint32_t id) const { return *objects[id]; }
    size_t size() const { return objects.size(); }
    size_t inUse() const { return objects.size() - spares; }

    /**
     * Stores only the order in which take() will hand out ids. Ids break ties
     * between events, so a restored run needs the same order.
     */
    void visitOrder(Archive &archive)
    {
        uint64_t size = objects.size();
        std::vector<uint32_t> ids;
        ids.reserve(spares);
        for (size_t i = 0; i < spares; ++i) {
            ids.push_back(spare[i]->id);
        }
        archive(size, ids);
        objects.resize(std::min<uint64_t>(size, objects.size()));
        while (objects.size() < size) {
            grow();
        }
        spares = 0;
        for (const uint32_t id : ids) {
            give(*objects[id]);
        }
    }

    void visit(Archive &archive)
    {
        visitOrder(archive);
        for (const auto &object : objects) {
            object->visit(archive);
        }
    }

  private:
    Object &grow()
    {
        objects.push_back(std::make_unique<Object>());
        objects.back()->id = uint32_t(objects.size() - 1);
        spare.resize(objects.size());
        return *objects.back();
    }

    std::vector<std::unique_ptr<Object>> objects;
    /** A stack of the free objects. Only its first `spares` entries count. */
    std::vector<Object *> spare;
    uint32_t spares = 0;
};

} // namespace gemflash
