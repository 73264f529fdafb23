#include "gemflash/ftl/allocation_policy.hh"

namespace gemflash
{
namespace
{

/** The next die that has room. */
class RoundRobin : public AllocationPolicy
{
  public:
    uint32_t choose(const Destinations &dies) override
    {
        uint32_t position = 0;
        while (!dies.accepts(position)) {
            ++position;
        }
        return position;
    }
};

const bool Added = Registry<AllocationPolicy>::add<RoundRobin>("round-robin");

} // namespace
} // namespace gemflash
