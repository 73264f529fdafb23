#pragma once

#include "gemflash/channel/channel.hh"

namespace gemflash
{

/**
 * A channel's wires, for a user who is the controller. It decodes cycles into
 * the dies' commands, and puts in the waits that the protocol demands. A die
 * must be ready at a command's first cycle. Refused cycles still take their
 * time. onfi_port.cc has the cycles, and onfi_commands.cc their meanings.
 */
class OnfiPort
{
  public:
    explicit OnfiPort(Channel &driven);

    /** The end of the last step. It runs ahead of the event queue. */
    Time now() const { return _now; }
    void waitUntil(Time time) { _now = std::max(_now, time); }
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
    enum class Phase : uint8_t
    {
        Idle,
        /** After A2h. */
        Prefixed,
        Address,
        Confirm,
        FeatureData,
        /** The command was refused, and the rest of it is ignored. */
        Dropping
    };

    struct Cycle
    {
        Time start;
        bool isCommand;
        uint8_t value;
    };

    /** What a way would put on the data wires. */
    struct Way
    {
        uint32_t lun = 0;
        bool showsStatus = false;
        uint32_t statusPlane = NoIndex;
        /** An ID, parameter page or feature; if empty, a page register. */
        PageBytes reply;
        size_t replyColumn = 0;
    };

    uint32_t dieIndex() const { return enabled * luns + ways[enabled].lun; }
    Die &die() const { return channel.die(dieIndex()); }
    Way &way() { return ways[enabled]; }

    void hold(bool isCommand, uint8_t value);
    void emit();
    void takeWires();
    void burst(Direction direction, uint32_t bytes);
    Violation endAddress();
    Violation refuse(Violation violation);
    Violation judged(Violation violation);
    Violation readPage(PageBytes &data);

    uint32_t addressCycles() const;
    uint64_t field(size_t from, size_t cycles) const;
    Violation decodeAddress();
    Violation open(uint8_t code);
    Violation addressed();
    Violation confirm(uint8_t code);
    Violation confirmRead(ReadMode mode);
    Violation changeReadColumn();
    Violation openProgram();
    Violation reply(PageBytes bytes, Time busy);
    Violation getFeature();
    Violation setFeature(const PageBytes &data);
    Violation occupy(Time busy);
    bool shows(uint8_t bit, uint32_t plane = NoIndex) const;
    Time afterWB();
    Violation showBusy(Violation violation, uint32_t plane = NoIndex);

    Channel &channel;
    Bus &bus;
    uint32_t luns;
    std::vector<Way> ways;
    /** For each die, whether its last array command from here was a read. */
    std::vector<bool> reading;
    uint32_t enabled = 0;
    Time _now = 0;
    /** The protocol lets data move from then. */
    Time dataAt = 0;
    /** Cycles wait here until the address tells which die they are for. */
    std::vector<Cycle> held;

    // The command that is being given.
    Phase phase = Phase::Idle;
    uint8_t opener = 0;
    bool slc = false;
    Time began = 0;
    std::vector<uint8_t> addressBytes;
    PageAddress at;
    uint32_t column = 0;
    Violation dropped = Violation::None;
    uint32_t refuser = 0;
};

} // namespace gemflash
