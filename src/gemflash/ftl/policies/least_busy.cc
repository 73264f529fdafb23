#include "gemflash/ftl/allocation_policy.hh"

namespace gemflash
{
namespace
{

/** The die with the least work queued; among equals, the next. */
class LeastBusy : public AllocationPolicy
{
  public:
    uint32_t choose(const Destinations &dies) override
    {
        uint32_t best = 0;
        uint32_t least = NoIndex;
        for (uint32_t i = 0; i < dies.size() && least > 0; ++i) {
            if (dies.load(i) < least && dies.accepts(i)) {
                best = i;
                least = dies.load(i);
            }
        }
        return best;
    }
};

const bool Added = Registry<AllocationPolicy>::add<LeastBusy>("least-busy");

} // namespace
} // namespace gemflash
