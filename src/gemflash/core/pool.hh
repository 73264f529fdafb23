#pragma once

#include <memory>
#include <vector>

#include "gemflash/core/archive.hh"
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
        ++taken;
        if (spare.empty()) {
            return grow();
        }
        Object *object = spare.back();
        spare.pop_back();
        return *object;
    }

    void give(Object &object)
    {
        --taken;
        spare.push_back(&object);
    }

    Object &operator[](uint32_t id) const { return *objects[id]; }
    size_t inUse() const { return taken; }

    /** The ids that come next, since ids break ties between events. */
    void visitOrder(Archive &archive)
    {
        uint64_t size = objects.size();
        std::vector<uint32_t> ids;
        ids.reserve(spare.size());
        for (const Object *object : spare) {
            ids.push_back(object->id);
        }
        archive(size, ids);
        objects.resize(std::min<uint64_t>(size, objects.size()));
        while (objects.size() < size) {
            grow();
        }
        taken = size - ids.size();
        spare.clear();
        for (const uint32_t id : ids) {
            spare.push_back(objects[id].get());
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
        return *objects.back();
    }

    std::vector<std::unique_ptr<Object>> objects;
    std::vector<Object *> spare;
    size_t taken = 0;
};

} // namespace gemflash
