#pragma once

#include <array>

#include "gemflash/controller/settings.hh"

namespace gemflash
{

/** What raises a block's error rate: erases, the data's age, and reads. */
struct Stress
{
    double cycles = 0;
    double days = 0;
    double readsPerPage = 0;
};

/** The raw bit error rate of a read at the default voltages. */
class BitErrors
{
  public:
    /** Throws InputError for an incomplete formula or table. */
    explicit BitErrors(const ControllerSettings &given);

    /** The chance that a bit reads wrong. It is at most 0.5. */
    double rate(const Stress &stress) const;

  private:
    enum class Model : uint8_t
    {
        None,
        Fixed,
        Formula,
        Table
    };

    void checkTable() const;
    double byFormula(const Stress &stress) const;
    double byTable(const Stress &stress) const;

    const ControllerSettings &settings;
    Model model;
};

} // namespace gemflash
