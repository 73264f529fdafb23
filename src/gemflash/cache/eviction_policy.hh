#pragma once

#include "gemflash/core/policy.hh"

namespace gemflash
{

/**
 * Chooses what leaves a full cache. The cache keeps each item in a numbered
 * frame, which it uses again once the item has left.
 */
class EvictionPolicy : public PolicyBase
{
  public:
    /** The items that fit. It comes first, and again whenever that changes. */
    virtual void resize(uint64_t /*capacity*/) {}

    /** `key` is the item's address. It is `dirty` if flash lacks its data. */
    virtual void admitted(uint32_t frame, uint64_t key, bool dirty) = 0;
    virtual void hit(uint32_t frame, bool dirty) = 0;
    /** It has been written back, and stays. */
    virtual void cleaned(uint32_t /*frame*/) {}
    /** It has left, by choose() or as it went out of date. */
    virtual void removed(uint32_t frame) = 0;

    /** Returns a frame that holds an item, and at least one does. */
    virtual uint32_t choose() = 0;
};

/** A frame's place in a policy's table, which grows to have it. */
template <class Value>
Value &
grownAt(std::vector<Value> &byFrame, uint32_t frame)
{
    if (frame >= byFrame.size()) {
        byFrame.resize(size_t(frame) + 1);
    }
    return byFrame[frame];
}

} // namespace gemflash
