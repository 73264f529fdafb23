#include "gemflash/channel/scheduling_policy.hh"

namespace gemflash
{
namespace
{

class Fifo : public SchedulingPolicy
{
  public:
    bool readGoesFirst(const Transaction &read, const Transaction &other,
                       Time) const override
    {
        return read.age < other.age;
    }
};

const bool Added = Registry<SchedulingPolicy>::add<Fifo>("fifo");

} // namespace
} // namespace gemflash
