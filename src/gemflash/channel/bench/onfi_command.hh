#pragma once

#include "gemflash/channel/address_format.hh"

namespace gemflash
{

/** The command that an OnfiPort's user is giving, as far as it has got. */
struct OnfiCommand
{
    /** What the command expects next. */
    enum class Phase : uint8_t
    {
        /** Data, or a new command. */
        Idle,
        /** The program that follows A2h. */
        Prefixed,
        Address,
        /** Its second opcode. */
        Confirm,
        FeatureData,
        /** Nothing: it was refused, and the rest of it is ignored. */
        Dropping
    };

    /** How many address cycles follow the opener; 0 if it takes none. */
    uint32_t addressCycles(const AddressFormat &format) const;
    /** Some of the address cycles as one number, lowest byte first. */
    uint64_t field(size_t from, size_t cycles) const;
    /**
     * Sets `at` and `column` from a whole address. Returns the LUN that it
     * names, or `selectedLun` if it names none.
     */
    uint64_t decodeAddress(const AddressFormat &format, uint32_t selectedLun);
    /** Whether it gets or sets a feature of one die, not of a whole way. */
    bool forOneLun() const
    {
        return opener == opcode::GetLunFeatures ||
               opener == opcode::SetLunFeatures;
    }

    Phase phase = Phase::Idle;
    /** Its first opcode, not counting A2h. */
    uint8_t opener = 0;
    bool slc = false;
    /** The start of its first cycle, when the die must be ready. */
    Time began = 0;
    std::vector<uint8_t> addressBytes;
    PageAddress at;
    uint32_t column = 0;
};

} // namespace gemflash
