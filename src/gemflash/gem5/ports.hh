#pragma once

#include <memory>
#include <vector>

#include "base/logging.hh"
#include "sim/port.hh"

/**
 * Ports that carry no packets. Binding one gives its user a reference to the
 * other SimObject, which it then calls directly.
 */
namespace gem5::flash
{

template <class Part> class OfferingPort : public Port
{
  public:
    OfferingPort(const std::string &name, Part &part)
        : Port(name, InvalidPortID), part(part)
    {}

    Part &part;
};

template <class Part> class UsingPort : public Port
{
  public:
    explicit UsingPort(const std::string &name, PortID id = InvalidPortID)
        : Port(name, id)
    {}

    void bind(Port &peer) override
    {
        auto *offer = dynamic_cast<OfferingPort<Part> *>(&peer);
        fatal_if(!offer, "%s cannot be joined to %s", name(), peer.name());
        Port::bind(peer);
        bound = &offer->part;
    }

    Part &part() const
    {
        if (!bound) {
            fatal("%s is not connected; connect it", name());
        }
        return *bound;
    }

  private:
    Part *bound = nullptr;
};

template <class Part>
using UsingPorts = std::vector<std::unique_ptr<UsingPort<Part>>>;

template <class Part>
UsingPorts<Part>
usingPorts(const std::string &name, size_t count)
{
    UsingPorts<Part> ports;
    for (size_t index = 0; index < count; ++index) {
        ports.push_back(std::make_unique<UsingPort<Part>>(
            csprintf("%s[%d]", name, index), index));
    }
    return ports;
}

} // namespace gem5::flash
