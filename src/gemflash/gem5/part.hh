#pragma once

#include "gemflash/gem5/glue.hh"
#include "params/FlashPart.hh"
#include "sim/sim_object.hh"

namespace gem5
{

/** A SimObject that owns one component of the model. */
class FlashPart : public SimObject
{
  public:
    FlashPart(const FlashPartParams &p, const debug::SimpleFlag &flag)
        : SimObject(p), log(flag, p.name)
    {}

    void regStats() override
    {
        SimObject::regStats();
        mirror.declare(*this, ownReadings());
    }

    void preDumpStats() override
    {
        SimObject::preDumpStats();
        mirror.update(ownReadings());
    }

  protected:
    /** Every init() has run by the first call, so the model has started. */
    virtual gemflash::Readings ownReadings() = 0;

    flash::DebugLog log;

  private:
    flash::StatMirror mirror;
};

} // namespace gem5
