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
        return dies.firstAccepting();
    }
};

const bool Added = Registry<AllocationPolicy>::add<RoundRobin>("round-robin");

} // namespace
} // namespace gemflash
