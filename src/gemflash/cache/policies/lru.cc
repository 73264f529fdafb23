#include "gemflash/cache/eviction_policy.hh"
#include "gemflash/core/index_lists.hh"

namespace gemflash
{
namespace
{

/** The item that was used longest ago. */
class Lru : public EvictionPolicy
{
  public:
    void admitted(uint32_t frame, uint64_t, bool) override
    {
        byUse.pushBack(0, frame);
    }

    void hit(uint32_t frame, bool) override
    {
        byUse.remove(0, frame);
        byUse.pushBack(0, frame);
    }

    void removed(uint32_t frame) override { byUse.remove(0, frame); }
    uint32_t choose() override { return byUse.front(); }
    void visit(Archive &archive) override { archive(byUse); }

  private:
    IndexLists byUse;
};

const bool Added = Registry<EvictionPolicy>::add<Lru>("lru");

} // namespace
} // namespace gemflash
