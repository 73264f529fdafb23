#pragma once

#include "gemflash/core/archive.hh"
#include "gemflash/front/nvme/spec.hh"

namespace gemflash::nvme
{

struct Subsystem;

/**
 * The registers in BAR 0, which enable, reset and shut down the controller.
 */
class Registers
{
  public:
    explicit Registers(Subsystem &whole) : parts(whole) {}

    /** The offset is a multiple of four within the BAR. */
    uint32_t read(uint32_t offset) const;
    void write(uint32_t offset, uint32_t value);

    /** Advances a reset or shutdown. Call it when nothing is under way. */
    void whenQuiet();
    bool mayFetch() const
    {
        return state == State::Ready && shutdown == Shutdown::None;
    }
    /** CC.IOSQES and CC.IOCQES are those of the NVM command set. */
    bool entrySizesSet() const { return bits(configuration, 23, 16) == 0x46; }
    /** CC.AMS selects weighted round robin with an urgent class. */
    bool weighted() const { return bit(configuration, 11); }

    void visit(Archive &archive)
    {
        archive(state, shutdown, configuration, admin);
    }

  private:
    enum class State : uint8_t
    {
        Disabled,
        Ready,
        /** RDY stays set until nothing more can land in host memory. */
        Resetting,
        Failed
    };

    enum class Shutdown : uint8_t
    {
        None,
        Draining,
        Flushing,
        Complete
    };

    uint64_t capabilities() const;
    uint32_t status() const;
    void configure(uint32_t value);
    void enable();
    void reset();
    /** These return what was wrong with the write, or null. */
    const char *tryWrite(uint32_t offset, uint32_t value);
    const char *writeAdminQueue(uint32_t offset, uint32_t value);
    const char *ring(uint32_t doorbell, uint32_t value);

    Subsystem &parts;
    State state = State::Disabled;
    Shutdown shutdown = Shutdown::None;
    uint32_t configuration = 0;
    /** The admin queue registers: AQA, then ASQ and ACQ as 32-bit halves. */
    std::array<uint32_t, 5> admin{};
};

} // namespace gemflash::nvme
