#include "gemflash/cache/eviction_policy.hh"
#include "gemflash/core/index_lists.hh"

namespace gemflash
{
namespace
{

/**
 * Clean-first LRU (Park et al., CASES 2006). A clean item costs no write to
 * evict, so one within a window of the least recently used goes first.
 */
class CleanFirst : public EvictionPolicy, SettingGroup
{
  public:
    using SettingGroup::SettingGroup;

    void resize(uint64_t capacity) override
    {
        mostRecent = capacity - uint64_t(window * double(capacity));
    }

    void admitted(uint32_t frame, uint64_t /*key*/, bool dirty) override
    {
        grownAt(items, frame).dirty = dirty;
        put(frame, Recent);
        while (recent > mostRecent) {
            const uint32_t oldest = lists.front(Recent);
            removed(oldest);
            put(oldest, items[oldest].dirty ? Dirty : Clean);
        }
    }

    void hit(uint32_t frame, bool dirty) override
    {
        removed(frame);
        admitted(frame, 0, dirty);
    }

    void cleaned(uint32_t frame) override
    {
        items[frame].dirty = false;
        if (items[frame].list == Dirty) {
            removed(frame);
            put(frame, Clean);
        }
    }

    void removed(uint32_t frame) override
    {
        recent -= items[frame].list == Recent;
        lists.remove(items[frame].list, frame);
    }

    uint32_t choose() override
    {
        return lists.front(lists.front(Clean) != NoIndex   ? Clean
                           : lists.front(Dirty) != NoIndex ? Dirty
                                                           : Recent);
    }

    void visit(Archive &archive) override { archive(lists, items, recent); }

  private:
    /** The window is two lists, so that no choice needs a search. */
    enum List : uint8_t
    {
        Clean,
        Dirty,
        Recent
    };

    struct Item
    {
        List list = Recent;
        bool dirty = false;

        void visit(Archive &archive) { archive(list, dirty); }
    };

    void put(uint32_t frame, List list)
    {
        recent += list == Recent;
        items[frame].list = list;
        lists.pushBack(list, frame);
    }

    GEMFLASH_SETTING(real, window, "eviction.cflru.window", "0.25", "0..1",
                     "The share of a cache, from its least recently used end, "
                     "in which cflru looks for a clean item")

    IndexLists lists{3};
    std::vector<Item> items;
    uint64_t recent = 0;
    uint64_t mostRecent = 0;
};

const bool Added = Registry<EvictionPolicy>::add<CleanFirst>("cflru");

} // namespace
} // namespace gemflash
