#pragma once

#include "gemflash/channel/bench/onfi_executor.hh"

namespace gemflash
{

/**
 * A channel's wires, for a user who is the controller. It groups the user's
 * cycles into commands, and refuses cycles that fit none. OnfiExecutor carries
 * the commands out, and PortWires puts in the waits that the protocol demands.
 * A die must be ready at a command's first cycle. Refused cycles still take
 * their time.
 */
class OnfiPort
{
  public:
    explicit OnfiPort(Channel &driven);
    OnfiPort(const OnfiPort &) = delete;
    OnfiPort &operator=(const OnfiPort &) = delete;

    /** The end of the last step. It runs ahead of the event queue. */
    Time now() const { return wires.now(); }
    void waitUntil(Time time) { wires.waitUntil(time); }
    /** When the enabled way's ready/busy pin is high. */
    Time readyAt() const;

    /** Lowers one way's chip enable. */
    Violation enable(uint32_t way);
    Violation command(uint8_t code);
    Violation address(uint8_t byte);
    Violation write(const PageBytes &data);
    /** Fills `data`; with FFh if it is refused. */
    Violation read(PageBytes &data);
    /** Refuses a command that is half given. */
    Violation close();

    /** The die that last refused something, by its index on the channel. */
    uint32_t refusedBy() const { return refuser; }

  private:
    using Phase = OnfiCommand::Phase;

    Violation open(uint8_t code);
    Violation confirm(uint8_t code);
    Violation selectAddressedDie();
    Violation endShortAddress();
    Violation dropIfRefused(Violation violation);
    Violation refuse(Violation violation);

    PortWires wires;
    OnfiCommand given;
    OnfiExecutor executor;
    /** Why the command that is being dropped was refused. */
    Violation dropped = Violation::None;
    uint32_t refuser = 0;
};

} // namespace gemflash
