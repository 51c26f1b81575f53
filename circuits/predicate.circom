// SPDX-License-Identifier: GPL-3.0-only
pragma circom 2.2.0;

include "circomlib/circuits/comparators.circom";
include "circomlib/circuits/poseidon.circom";
include "lib/key-set.circom";
include "lib/words.circom";

// A record as one field element. The ranges make the packing one to one.
template PackRecord() {
    signal input taskRef;
    signal input status;
    signal input time;
    signal output packed;

    FitsIn(128)(taskRef);
    FitsIn(8)(status);
    FitsIn(64)(time);
    packed <== taskRef * 2 ** 72 + status * 2 ** 64 + time;
}

// How many different tasks were accepted between t0 and t1, both included. An empty slot has status 0.
template CountAccepted(slots) {
    signal input taskRefs[slots];
    signal input statuses[slots];
    signal input times[slots];
    signal input t0;
    signal input t1;
    signal output count;

    var ACCEPTED = 1;

    signal notEarly[slots];
    signal notLate[slots];
    signal inWindow[slots];
    signal accepted[slots];
    signal qualifies[slots];
    for (var i = 0; i < slots; i++) {
        notEarly[i] <== LessEqThan(64)([t0, times[i]]);
        notLate[i] <== LessEqThan(64)([times[i], t1]);
        inWindow[i] <== notEarly[i] * notLate[i];
        accepted[i] <== IsEqual()([statuses[i], ACCEPTED]);
        qualifies[i] <== accepted[i] * inWindow[i];
    }

    // A record counts unless an earlier one that qualifies is about the same task.
    component sameTask[slots][slots];
    signal repeats[slots][slots];
    signal isFirst[slots];
    signal counts[slots];
    var total = 0;
    for (var i = 0; i < slots; i++) {
        var earlier = 0;
        for (var j = 0; j < i; j++) {
            sameTask[i][j] = IsEqual();
            sameTask[i][j].in <== [taskRefs[i], taskRefs[j]];
            repeats[i][j] <== sameTask[i][j].out * qualifies[j];
            earlier += repeats[i][j];
        }
        for (var j = i; j < slots; j++) repeats[i][j] <== 0;

        isFirst[i] <== IsZero()(earlier);
        counts[i] <== qualifies[i] * isFirst[i];
        total += counts[i];
    }
    count <== total;
}

// kya_predicate_count_v1: `result` says whether a source of the set recorded at least k accepted tasks of the subject
// between t0 and t1. The records, their number and the source stay private.
// The order of the outputs and the public inputs is the published layout.
template Predicate(slots, depth) {
    signal output nullifier[2];
    signal output result;

    signal input subjectKey[2];
    signal input challenge[2];
    signal input t0;
    signal input t1;
    signal input k;
    signal input sourceSetRoot[2];
    signal input schemeId[2];
    signal input epoch;
    signal input admissionDomain[2];

    signal input secret;
    signal input taskRefs[slots];
    signal input statuses[slots];
    signal input times[slots];
    signal input publicKey[2];
    signal input signature[3];
    signal input position;
    signal input siblings[depth];

    IsWord()(subjectKey);
    IsWord()(challenge);
    IsWord()(schemeId);
    IsWord()(admissionDomain);
    FitsIn(64)(t0);
    FitsIn(64)(t1);
    FitsIn(16)(k);
    FitsIn(64)(epoch);

    // "foga.kya.task-records/1" in ASCII, so that nothing else a source signs can pass for a batch of records.
    var PURPOSE = 0x666f67612e6b79612e7461736b2d7265636f7264732f31;

    // The source signs the holder's commitment too: only that holder can prove, and it cannot pick another secret.
    signal batch[6 + slots];
    batch[0] <== PURPOSE;
    batch[1] <== subjectKey[0];
    batch[2] <== subjectKey[1];
    batch[3] <== schemeId[0];
    batch[4] <== schemeId[1];
    batch[5] <== Poseidon(1)([secret]);
    for (var i = 0; i < slots; i++) batch[6 + i] <== PackRecord()(taskRefs[i], statuses[i], times[i]);
    SignedByMember(depth)(sourceSetRoot, Poseidon(6 + slots)(batch), publicKey, signature, position, siblings);

    result <== LessEqThan(16)([k, CountAccepted(slots)(taskRefs, statuses, times, t0, t1)]);

    nullifier <== ToWord()(Poseidon(8)([
        secret, schemeId[0], schemeId[1], admissionDomain[0], admissionDomain[1], epoch, challenge[0], challenge[1]
    ]));
}

component main {
    public [subjectKey, challenge, t0, t1, k, sourceSetRoot, schemeId, epoch, admissionDomain]
} = Predicate(8, 16);
