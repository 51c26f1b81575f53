// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {Value} from "../ADRFTypes.sol";

/// @notice Answers FORMAL questions by computation. Interface id 0xdfed0fe7.
interface IADRFVerifier {
    /// @dev A proposition that the verifier was not written for is UNDETERMINED. TRUE and FALSE must not change later.
    function verify(
        bytes32 proposition,
        bytes32 params,
        bytes calldata inputs
    ) external view returns (Value value, bytes32 resultHash);

    function supportsInterface(bytes4 interfaceId) external view returns (bool);
}

/// @notice Answers EVIDENCED questions by a fixed rule. Interface id 0x7ff3f359.
interface IADRFEvidenceRule {
    /// @dev Anyone may supply the bundle, so TRUE and FALSE must not depend on what it leaves out. When a round
    /// expires the rule is asked once more, with an empty bundle and a million gas.
    function evaluate(
        bytes32 caseId,
        uint32 subQuestion,
        bytes32 proposition,
        bytes32 params,
        bytes calldata bundle
    ) external returns (Value value, bytes32 resultHash, uint8 supportKinds);

    function supportsInterface(bytes4 interfaceId) external view returns (bool);
}

/// @notice Has JUDGED questions decided, and later brings the answer to `recordJudgedFinding`. Interface id 0xc29a559d.
interface IADRFJudgmentMethod {
    /// @return handle The method's own name for the proceeding; never zero.
    function open(
        bytes32 caseId,
        uint32 subQuestion,
        bytes32 proposition,
        bytes32 params,
        uint64 deadline
    ) external returns (bytes32 handle);

    /// @notice Looks at an opened question again. A method that cannot do so reverts, which refuses the review.
    function review(bytes32 caseId, uint32 subQuestion) external;

    /// @notice The longest that a judgment under `params` can take, or 0 if there can be none.
    function maxDuration(bytes32 params) external view returns (uint64);

    function supportsInterface(bytes4 interfaceId) external view returns (bool);
}
