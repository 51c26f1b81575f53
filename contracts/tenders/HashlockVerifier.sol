// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {ITaskToken} from "./ITaskToken.sol";
import {ITaskVerifier} from "./ITaskVerifier.sol";

/// @notice Accepts whoever reveals the answer whose SHA-256 the demander committed to (profile `x-hashlock-v1`).
/// @dev A result hash covers the fulfiller's address, so copying a submission earns nothing. The answer itself is public
/// once a settlement is sent: while another completion is free, anyone can use it in a submission of their own.
contract HashlockVerifier is ITaskVerifier, IERC165 {
    mapping(bytes32 key => bytes32 answerHash) public answerHashOf;

    event AnswerCommitted(address indexed taskContract, uint256 indexed tokenId, bytes32 answerHash);

    error HashlockZeroAnswerHash();
    error HashlockNotUpdateAuthority(address caller);
    error HashlockAlreadyCommitted(bytes32 answerHash);

    /// @notice The task's update authority fixes the answer, once.
    function commitAnswer(address taskContract, uint256 tokenId, bytes32 answerHash) external {
        if (answerHash == 0) revert HashlockZeroAnswerHash();
        if (msg.sender != ITaskToken(taskContract).updateAuthorityOf(tokenId)) {
            revert HashlockNotUpdateAuthority(msg.sender);
        }
        bytes32 taskKey = key(taskContract, tokenId);
        if (answerHashOf[taskKey] != 0) revert HashlockAlreadyCommitted(answerHashOf[taskKey]);

        answerHashOf[taskKey] = answerHash;
        emit AnswerCommitted(taskContract, tokenId, answerHash);
    }

    /// @param proof The answer's own bytes.
    function verifyFulfillment(
        address taskContract,
        uint256 tokenId,
        uint256,
        address fulfiller,
        bytes32 resultHash,
        bytes calldata proof
    ) external view returns (bool) {
        return
            sha256(proof) == answerHashOf[key(taskContract, tokenId)] &&
            sha256(abi.encodePacked(proof, fulfiller)) == resultHash;
    }

    function supportsInterface(bytes4 interfaceId) external pure returns (bool) {
        return interfaceId == type(ITaskVerifier).interfaceId || interfaceId == type(IERC165).interfaceId;
    }

    function key(address taskContract, uint256 tokenId) public pure returns (bytes32) {
        return keccak256(abi.encodePacked(taskContract, tokenId));
    }
}
