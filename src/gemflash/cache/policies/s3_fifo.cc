#include "gemflash/cache/eviction_policy.hh"
#include "gemflash/core/index_lists.hh"
#include "gemflash/core/index_map.hh"

namespace gemflash
{
namespace
{

/**
 * S3-FIFO (Yang et al., SOSP 2023). A new item must be hit twice in a small
 * queue, or come back while its ghost is remembered, to join the main queue.
 */
class S3Fifo : public EvictionPolicy
{
  public:
    void resize(uint64_t capacity) override
    {
        smallShare = std::max<uint64_t>(capacity / 10, 1);
        mostGhosts = capacity - std::min(smallShare, capacity);
    }

    void admitted(uint32_t frame, uint64_t key, bool /*dirty*/) override
    {
        const bool returns = ghosts.find(key) != nullptr;
        if (returns) {
            ++ghostHits;
            ghosts.erase(key);
        }
        grownAt(items, frame) = {key, 0, returns ? Main : Small};
        put(frame);
    }

    void hit(uint32_t frame, bool /*dirty*/) override
    {
        items[frame].hits += items[frame].hits < MostHits;
    }

    void removed(uint32_t frame) override
    {
        inSmall -= items[frame].queue == Small;
        queues.remove(items[frame].queue, frame);
    }

    uint32_t choose() override
    {
        while (true) {
            const bool fromSmall =
                inSmall >= smallShare || queues.front(Main) == NoIndex;
            const uint32_t frame = queues.front(fromSmall ? Small : Main);
            Item &item = items[frame];
            if (item.hits < (fromSmall ? 2 : 1)) {
                if (fromSmall) {
                    addGhost(item.key);
                }
                return frame;
            }
            removed(frame);
            item.hits = fromSmall ? 0 : item.hits - 1;
            item.queue = Main;
            put(frame);
        }
    }

    void visit(Archive &archive) override
    {
        archive(queues, items, inSmall, ghosts, ghostQueue, ghostsMade);
    }

  private:
    static constexpr uint8_t MostHits = 3;

    enum Queue : uint8_t
    {
        Small,
        Main
    };

    struct Item
    {
        uint64_t key = 0;
        uint8_t hits = 0;
        Queue queue = Small;

        void visit(Archive &archive) { archive(key, hits, queue); }
    };

    void put(uint32_t frame)
    {
        inSmall += items[frame].queue == Small;
        queues.pushBack(items[frame].queue, frame);
    }

    /** A ghost lasts until `mostGhosts` more have been made. */
    void addGhost(uint64_t key)
    {
        ghostQueue.push_back(key);
        ghosts.set(key, ghostsMade++);
        for (; ghostQueue.size() > mostGhosts; ghostQueue.pop_front()) {
            const uint64_t *number = ghosts.find(ghostQueue.front());
            if (number && *number == ghostsMade - ghostQueue.size()) {
                ghosts.erase(ghostQueue.front());
            }
        }
    }

    Counter ghostHits{&stats, "ghost_hits",
                      "Items that came back while their ghost lasted"};

    IndexLists queues{2};
    std::vector<Item> items;
    uint64_t inSmall = 0;
    /** From a key to the number of its newest ghost. */
    IndexMap<uint64_t> ghosts;
    std::deque<uint64_t> ghostQueue;
    uint64_t ghostsMade = 0;
    uint64_t smallShare = 1;
    uint64_t mostGhosts = 0;
};

const bool Added = Registry<EvictionPolicy>::add<S3Fifo>("s3-fifo");

} // namespace
} // namespace gemflash
