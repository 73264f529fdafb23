#pragma once

#include "gemflash/gem5/part.hh"
#include "gemflash/gem5/ports.hh"
#include "gemflash/nand/die.hh"
#include "params/FlashDie.hh"

namespace gem5
{

class FlashDie : public FlashPart
{
  public:
    explicit FlashDie(const FlashDieParams &p);

    Port &getPort(const std::string &port, PortID index) override;
    void init() override;
    void resetStats() override;

  private:
    gemflash::Readings ownReadings() override { return die.readings(); }

    gemflash::Die die;
    flash::OfferingPort<gemflash::Die> channelPort;
};

} // namespace gem5
