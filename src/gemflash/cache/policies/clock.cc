#include "gemflash/cache/eviction_policy.hh"
#include "gemflash/core/index_lists.hh"

namespace gemflash
{
namespace
{

/** Oldest first, but an item that has been hit goes round once more. */
class Clock : public EvictionPolicy
{
  public:
    void admitted(uint32_t frame, uint64_t /*key*/, bool /*dirty*/) override
    {
        grownAt(referenced, frame) = 0;
        ring.pushBack(0, frame);
    }

    void hit(uint32_t frame, bool /*dirty*/) override
    {
        referenced[frame] = 1;
    }
    void removed(uint32_t frame) override { ring.remove(0, frame); }

    uint32_t choose() override
    {
        uint32_t frame = ring.front();
        for (; referenced[frame] != 0; frame = ring.front()) {
            ++secondChances;
            referenced[frame] = 0;
            ring.remove(0, frame);
            ring.pushBack(0, frame);
        }
        return frame;
    }

    void visit(Archive &archive) override { archive(ring, referenced); }

  private:
    Counter secondChances{&stats, "second_chances",
                          "Items that the hand passed over"};

    /** One list, from the clock's hand on. */
    IndexLists ring;
    std::vector<uint8_t> referenced;
};

const bool Added = Registry<EvictionPolicy>::add<Clock>("clock");

} // namespace
} // namespace gemflash
