#pragma once

#include "gemflash/channel/chain.hh"

namespace gemflash
{

/** Chains that wait for the bus, with the oldest at the back. */
class WaitingChains
{
  public:
    bool empty() const { return chains.empty(); }

    void add(Chain &chain)
    {
        chains.push_back(&chain);
        auto at = chains.end() - 1;
        for (; at != chains.begin() && at[-1]->age < chain.age; --at) {
            *at = at[-1];
        }
        *at = &chain;
    }

    void remove(const Chain &chain)
    {
        chains.erase(std::find(chains.begin(), chains.end(), &chain));
    }

    /** It must not be empty. */
    Chain *takeOldest()
    {
        Chain *oldest = chains.back();
        chains.pop_back();
        return oldest;
    }

    /** The oldest that is not on `die`, or null. */
    Chain *oldestOff(uint32_t die) const
    {
        const auto found =
            std::find_if(chains.rbegin(), chains.rend(),
                         [die](const Chain *one) { return one->die != die; });
        return found == chains.rend() ? nullptr : *found;
    }

  private:
    std::vector<Chain *> chains;
};

} // namespace gemflash
