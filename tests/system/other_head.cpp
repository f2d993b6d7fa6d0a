// A head with YARP 3.9 or 4.0: it writes and reads a Sound field by field, as YARP does.
// It prints a line for each Sound that its player reads to the last byte.
#include <yarp/os/ConnectionReader.h>
#include <yarp/os/ConnectionWriter.h>
#include <yarp/os/Network.h>
#include <yarp/os/Port.h>
#include <yarp/os/Time.h>

#include <cstdio>
#include <string>

using namespace yarp::os;

const int LIST = 256, INT32 = 1, INT16 = 64, STRING = 4, FRAMES = 1920, CHANNELS = 2;

struct Sound : Portable {
    bool isOld = false;

    bool write(ConnectionWriter& to) const override {
        for (int n : {LIST, isOld ? 4 : 6, isOld ? 0 : INT32, FRAMES}) to.appendInt32(n);
        for (int n : {INT32, CHANNELS, INT32, 2, INT32, 48000}) to.appendInt32(n);
        if (!isOld)
            for (int n : {LIST + INT16, FRAMES * CHANNELS}) to.appendInt32(n);
        for (int at = 0; at < FRAMES * CHANNELS; at++) to.appendInt16(at - FRAMES);
        if (!isOld)
            for (int n : {LIST, 1, LIST, 2, INT32, 7, STRING, 0}) to.appendInt32(n);
        return true;
    }

    bool read(ConnectionReader& from) override {
        int header[12], same = 0;
        for (int& n : header) n = from.expectInt32();
        if (header[1] != 6 || header[10] != LIST + INT16) return false;
        for (int at = 0; at < header[11]; at++) same += from.expectInt16() == at - FRAMES;
        int tag = from.expectInt32(), markers = from.expectInt32();
        if (tag != LIST || markers || from.getSize() || from.isError()) return false;
        std::printf("played %d x %d at %d Hz, %d as sent\n", header[3], header[5], header[9], same);
        std::fflush(stdout);
        return true;
    }
};

int main(int, char** arguments) {
    Network network;
    Sound sound;
    sound.isOld = std::string(arguments[1]) == "3.9";
    Port microphone, speaker;
    speaker.setReader(sound);
    if (!microphone.open("/microphone/audio:o") || !speaker.open("/audioPlayerWrapper/audio:i"))
        return 1;
    while (true) {
        microphone.write(sound);
        Time::delay(0.04);
    }
}
