"""The drive messages that the brake guard can pass on."""

import copy
import math
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped

from abc_perception.braking.policy import Decision
from abc_perception.errors import InputError


def drive_message_type(drive_type: str) -> Any:
    """Return the message class for the `drive_type` parameter."""
    if drive_type == 'ackermann':
        try:
            from ackermann_msgs.msg import AckermannDriveStamped
        except ImportError as error:
            raise InputError('drive_type "ackermann" needs the package ackermann_msgs') from error
        return AckermannDriveStamped
    if drive_type not in ('twist', 'twist_stamped'):
        raise InputError(
            f'drive_type must be twist, twist_stamped or ackermann, not "{drive_type}"'
        )
    return Twist if drive_type == 'twist' else TwistStamped


def motion(command: Any) -> tuple[float, float] | None:
    """Return the forward speed and the turn rate on the spot, or None if a value isn't finite."""
    if hasattr(command, 'drive'):
        values = [command.drive.speed, 0, command.drive.steering_angle]
    else:
        twist = getattr(command, 'twist', command)
        values = [twist.linear.x, twist.angular.z, twist.linear.y]
    return (values[0], values[1]) if all(map(math.isfinite, values)) else None


def limited(command: Any, decision: Decision) -> Any:
    """Return the part of the command that the decision allows."""
    if not decision.may_manoeuvre:
        halt = type(command)()
        if hasattr(command, 'header'):
            halt.header.frame_id = command.header.frame_id
        if hasattr(command, 'drive') and not decision.is_fault:
            halt.drive.steering_angle = command.drive.steering_angle  # Brake along the curve.
        return halt
    result = copy.deepcopy(command)
    if hasattr(result, 'drive'):
        share, _ = decision.scale_factors(result.drive.speed)
        result.drive.speed *= share
        if share < 1:
            result.drive.acceleration = result.drive.jerk = 0.0  # Zero means as fast as possible.
    else:
        twist = getattr(result, 'twist', result)
        share, turn_share = decision.scale_factors(twist.linear.x, twist.linear.y)
        twist.linear.x *= share
        twist.linear.y *= share
        twist.angular.z *= turn_share
    return result
