#pragma once

#include "gemflash/ftl/parts/mover.hh"

namespace gemflash
{

/**
 * Erases one group at a time, once nobody reads it. It then replaces failed
 * blocks, and releases the group to the allocator. A call returns true if the
 * group has been released by it, which a worn-out group may be at once.
 */
class Eraser
{
  public:
    explicit Eraser(const Mover::Tools &shared) : tools(shared) {}

    /** The group must be a victim, and hold nothing that is still mapped. */
    bool start(uint32_t victim, SearchCost *cost = nullptr);
    bool busy() const { return group != NoIndex; }
    /** A read has left the domain, and may have been the group's last. */
    bool readRetired() { return awaitsReaders && eraseIfUnread(); }
    bool eraseEnded(const FlashOp &erase);

  private:
    bool eraseIfUnread();
    bool releaseIfErased();

    const Mover::Tools &tools;
    SearchCost *search = nullptr;
    uint32_t group = NoIndex;
    uint32_t outstanding = 0;
    bool awaitsReaders = false;
};

} // namespace gemflash
