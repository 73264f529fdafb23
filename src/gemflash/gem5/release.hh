#pragma once

#include "dev/pci/device.hh"
#include "sim/sim_exit.hh"

/**
 * What differs between gem5's releases. launch/features.py sets the macros, by
 * what gem5's source offers.
 */
namespace gem5::flash
{

/** Returns from m5.simulate() with this cause. */
inline void
leaveSimulation(const std::string &cause)
{
#if GEMFLASH_CLASSIC_EXIT
    exitSimulationLoopClassic(cause);
#else
    exitSimLoop(cause);
#endif
}

#if GEMFLASH_PCI_ENDPOINT
using PciBase = PciEndpoint;
#else
using PciBase = PciDevice;
#endif

/** A PCI device as v25.1 has it. */
class PciFunction : public PciBase
{
  protected:
    using PciBase::PciBase;

#if GEMFLASH_PCI_ENDPOINT
    auto &configuration()
    {
        return config();
    }
#else
    auto &configuration()
    {
        return config;
    }
#endif

#if GEMFLASH_PCI_UPSTREAM
    const auto &upstream() const
    {
        return upstreamInterface;
    }
#else
    const auto &upstream() const
    {
        return hostInterface;
    }

    virtual Tick readDevice(PacketPtr packet) = 0;
    virtual Tick writeDevice(PacketPtr packet) = 0;
    Tick read(PacketPtr packet) override
    {
        return readDevice(packet);
    }
    Tick write(PacketPtr packet) override
    {
        return writeDevice(packet);
    }
#endif
};

} // namespace gem5::flash
