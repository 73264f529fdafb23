#pragma once

#include "gemflash/channel/bench/onfi_command.hh"
#include "gemflash/channel/bench/port_wires.hh"

namespace gemflash
{

/**
 * Gives an OnfiPort's commands their meaning. As each part of a command
 * arrives, it calls the die, or answers for the package, and sets the phase
 * that follows. A violation that it returns has been counted on the die.
 */
class OnfiExecutor
{
  public:
    OnfiExecutor(const Channel &channel, PortWires &port, OnfiCommand &given);

    /** The first opcode has arrived. */
    Violation opened();
    /** The last address cycle has arrived. */
    Violation addressed();
    /** A second opcode has arrived. */
    Violation confirmed(uint8_t code);
    Violation setFeature(const PageBytes &data);
    Violation dataIn(const PageBytes &data);
    /** Gives a page's bytes, or those of a reply. */
    Violation dataOut(PageBytes &data);

    /** Whether data cycles read the status byte, and for which plane. */
    bool showsStatus() const { return output().showsStatus; }
    uint32_t statusPlane() const { return output().statusPlane; }

    Violation refuse(Violation violation)
    {
        return die().refuse(violation, command.at);
    }

  private:
    using Phase = OnfiCommand::Phase;

    /** What a way would put on the data wires. */
    struct Output
    {
        bool showsStatus = false;
        uint32_t statusPlane = NoIndex;
        /** An ID, parameter page or feature; if empty, a page register. */
        PageBytes reply;
        size_t replyColumn = 0;
    };

    CommandDecoder &die() const { return wires.die().commands(); }
    Output &output() { return outputs[wires.enabledWay()]; }
    const Output &output() const { return outputs[wires.enabledWay()]; }

    bool showedAtStart(uint8_t bit, uint32_t plane = NoIndex) const;
    Violation showBusy(Violation violation, uint32_t plane = NoIndex);
    Violation resetWay();
    Violation openProgram();
    Violation confirmProgram(ProgramMode mode);
    Violation confirmRead(ReadMode mode);
    Violation changeReadColumn();
    Violation occupy(Time busy);
    Violation reply(PageBytes bytes, Time busy);
    Violation readId();
    Violation readParameterPage();
    Violation getFeature();

    PortWires &wires;
    const BusTiming &timing;
    OnfiCommand &command;
    std::vector<Output> outputs;
    /** For each die, whether its last array command from here was a read. */
    std::vector<bool> reading;
};

} // namespace gemflash
