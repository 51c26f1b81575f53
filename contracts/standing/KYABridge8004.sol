// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {CodePointer, CodeStore} from "../lib/CodeStore.sol";
import {IKYABridge8004View} from "./interfaces/IKYABridge8004View.sol";
import {IKYARegistry} from "./interfaces/IKYARegistry.sol";
import {KYAErrors} from "./interfaces/KYAErrors.sol";
import {ERC8004_SUBJECT, ResultKind, Subject} from "./KYATypes.sol";

/// @notice What the bridge uses of an ERC-8004 Validation Registry.
interface IBridgeValidation {
    function getIdentityRegistry() external view returns (address);

    /// @dev The first two of the six values that it returns. Both are zero for an unknown request.
    function getValidationStatus(bytes32 requestHash) external view returns (address validator, uint256 agentId);

    function validationResponse(
        bytes32 requestHash,
        uint8 response,
        string calldata responseURI,
        bytes32 responseHash,
        string calldata tag
    ) external;
}

/// @notice Mirrors an agent's level into ERC-8004, as a validator's score from 0 to 100. The agent's owner files a
/// validation request under `requestHashFor`; from then on anyone may `sync`. The mirror has no expiry, and is only as
/// fresh as its last sync.
contract KYABridge8004 is IKYABridge8004View {
    bytes32 public constant REQUEST_TYPE = keccak256("erc-kya-request-v1");
    bytes32 public constant SUBJECT_TYPE_ERC8004 = ERC8004_SUBJECT;

    uint8 private constant MAX_RESPONSE = 100;
    bytes16 private constant HEX_DIGITS = "0123456789abcdef";

    /// @inheritdoc IKYABridge8004View
    address public immutable kyaRegistry;
    IBridgeValidation public immutable validationRegistry;
    address public immutable identityRegistry;

    /// @notice Chooses whose word is mirrored, and what each level scores.
    address public owner;

    /// @dev `abi.encode(schemeId, trustedIssuers, responseMap)`, whose hash is the configuration's hash.
    mapping(bytes32 schemeId => CodePointer) private _configs;

    event SchemeConfigured(
        bytes32 indexed schemeId,
        bytes32 indexed configHash,
        address[] trustedIssuers,
        uint8[] responseMap
    );
    event Synced(
        uint256 indexed agentId,
        bytes32 indexed schemeId,
        bytes32 indexed requestHash,
        bytes32 configHash,
        uint8 level,
        uint8 response,
        bytes32 assertionId
    );
    event OwnerTransferred(address indexed from, address indexed to);

    error NotOwner();
    error SchemeNotConfigured(bytes32 schemeId);
    error RequestNotFound(bytes32 requestHash);
    error RequestNotForBridge(bytes32 requestHash, address validator);
    error BadResponseMap();
    error LevelNotMapped(bytes32 schemeId, uint8 level);
    error ResponseMapIncomplete(bytes32 schemeId, uint256 levelMask, uint256 responseMapLength);

    modifier onlyOwner() {
        if (msg.sender != owner) revert NotOwner();
        _;
    }

    constructor(address kyaRegistry_, IBridgeValidation validationRegistry_, address owner_) {
        kyaRegistry = kyaRegistry_;
        validationRegistry = validationRegistry_;
        identityRegistry = validationRegistry_.getIdentityRegistry();
        owner = owner_;
    }

    /// @notice Starts to mirror an ordered scheme, or changes how. Requests that were filed stay valid.
    /// @param responseMap The score of each level up to the scheme's highest. It starts at 0 and never falls.
    function configureScheme(
        bytes32 schemeId,
        address[] memory trustedIssuers,
        uint8[] memory responseMap
    ) external onlyOwner {
        if (trustedIssuers.length == 0) revert KYAErrors.KYA_EmptyIssuers();
        if (!_risesFromZero(responseMap)) revert BadResponseMap();
        (ResultKind resultKind, uint256 levelMask) = IKYARegistry(kyaRegistry).resultDomain(schemeId);
        if (resultKind != ResultKind.OrderedLevel) revert KYAErrors.KYA_NotOrderedLevel(schemeId, resultKind);
        if (levelMask >> responseMap.length != 0) revert ResponseMapIncomplete(schemeId, levelMask, responseMap.length);

        bytes memory config = abi.encode(schemeId, trustedIssuers, responseMap);
        _configs[schemeId] = CodeStore.write(config);

        emit SchemeConfigured(schemeId, keccak256(config), trustedIssuers, responseMap);
    }

    /// @notice Writes the agent's present score. With no assertion that counts, it is 0.
    function sync(uint256 agentId, bytes32 schemeId) external returns (uint8 response) {
        (address[] memory issuers, uint8[] memory responseMap, bytes32 configHash, bool configured) = getSchemeConfig(
            schemeId
        );
        if (!configured) revert SchemeNotConfigured(schemeId);
        bytes32 requestHash = _filedRequest(agentId, schemeId);

        (uint8 level, , bytes32 assertionId) = IKYARegistry(kyaRegistry).resolve(
            subjectFor(agentId),
            schemeId,
            issuers
        );
        if (level >= responseMap.length) revert LevelNotMapped(schemeId, level);
        response = responseMap[level];

        bytes32 responseHash = keccak256(abi.encode(assertionId, level, configHash));
        validationRegistry.validationResponse(requestHash, response, "", responseHash, tagFor(schemeId));
        emit Synced(agentId, schemeId, requestHash, configHash, level, response, assertionId);
    }

    /// @notice Hands the bridge over. The zero address fixes its configuration for good.
    function transferOwnership(address newOwner) external onlyOwner {
        owner = newOwner;
        emit OwnerTransferred(msg.sender, newOwner);
    }

    /// @inheritdoc IKYABridge8004View
    function getSchemeConfig(
        bytes32 schemeId
    )
        public
        view
        returns (address[] memory trustedIssuers, uint8[] memory responseMap, bytes32 configHash, bool configured)
    {
        bytes memory config = _configs[schemeId].read();
        configured = config.length != 0;
        if (configured) {
            (, trustedIssuers, responseMap) = abi.decode(config, (bytes32, address[], uint8[]));
            configHash = keccak256(config);
        }
    }

    function configHashOf(
        bytes32 schemeId,
        address[] memory trustedIssuers,
        uint8[] memory responseMap
    ) external pure returns (bytes32) {
        return keccak256(abi.encode(schemeId, trustedIssuers, responseMap));
    }

    function requestHashFor(uint256 agentId, bytes32 schemeId) public view returns (bytes32) {
        return keccak256(abi.encode(REQUEST_TYPE, block.chainid, identityRegistry, this, agentId, schemeId));
    }

    function subjectFor(uint256 agentId) public view returns (Subject memory) {
        return Subject(ERC8004_SUBJECT, abi.encode(block.chainid, identityRegistry, agentId));
    }

    /// @notice `kya:` and the scheme's id in lower-case hexadecimal.
    function tagFor(bytes32 schemeId) public pure returns (string memory) {
        bytes memory digits = new bytes(64);
        for (uint256 i; i < 64; ++i) {
            digits[i] = HEX_DIGITS[uint256(schemeId) >> 252];
            schemeId <<= 4;
        }
        return string.concat("kya:", string(digits));
    }

    function _filedRequest(uint256 agentId, bytes32 schemeId) private view returns (bytes32 requestHash) {
        requestHash = requestHashFor(agentId, schemeId);
        (address validator, uint256 requester) = validationRegistry.getValidationStatus(requestHash);
        if (validator == address(0)) revert RequestNotFound(requestHash);
        if (validator != address(this) || requester != agentId) revert RequestNotForBridge(requestHash, validator);
    }

    function _risesFromZero(uint8[] memory responseMap) private pure returns (bool) {
        if (responseMap.length == 0 || responseMap[0] != 0) return false;

        uint8 highest;
        for (uint256 level; level < responseMap.length; ++level) {
            if (responseMap[level] < highest) return false;
            highest = responseMap[level];
        }
        return highest <= MAX_RESPONSE;
    }
}
