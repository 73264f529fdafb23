#pragma once

#include "gemflash/channel/transaction.hh"
#include "gemflash/core/policy.hh"

namespace gemflash
{

/** Orders a die's reads against its writes. Programs never change order. */
class SchedulingPolicy : public PolicyBase
{
  public:
    /** Asked with the oldest host read and the oldest of the other work. */
    virtual bool readGoesFirst(const Transaction &read,
                               const Transaction &other, Time now) const = 0;
};

} // namespace gemflash
