// A lab's own C++ module: it sends a Features message to a node and checks what comes back.
#include <yarp/os/BufferedPort.h>
#include <yarp/os/Network.h>
#include <yarp/os/Time.h>

#include <cstring>
#include <iostream>
#include <vector>

#include <lallo/Audio.h>
#include <lallo/Features.h>
#include <lallo/Heartbeat.h>

int main()
{
    yarp::os::Network network;
    yarp::os::BufferedPort<lallo::Audio> out;
    yarp::os::BufferedPort<lallo::Features> features;
    yarp::os::BufferedPort<lallo::Heartbeat> beats;
    out.open("/peer/audio:o");
    features.open("/peer/features:i");
    beats.open("/peer/heartbeat:i");
    network.connect(out.getName(), "/lallo/mfcc/audio:i");
    network.connect("/lallo/mfcc/features:o", features.getName());
    network.connect("/lallo/mfcc/heartbeat:o", beats.getName());

    std::vector<float> saw(8000);
    for (size_t n = 0; n < saw.size(); ++n) {
        saw[n] = (n % 80) / 400.0f - 0.1f; // 200 Hz
    }
    auto& audio = out.prepare();
    audio.time_s = 100.0;
    audio.samples.dtype = "float32";
    audio.samples.shape = {8000};
    audio.samples.data.assign(reinterpret_cast<char*>(saw.data()), sizeof(float) * saw.size());
    out.writeStrict();

    const auto& frames = features.read()->frames;
    float last = 0;
    std::memcpy(&last, frames.mfcc.data.data() + frames.mfcc.data.size() - sizeof last, sizeof last);
    const auto* beat = beats.read();
    std::cout << beat->module_ << ' ' << beat->ready << ' ' << frames.mfcc.shape.at(1) << ' '
              << frames.f0_hz.values.at(10) << ' ' << last << std::endl;
}
